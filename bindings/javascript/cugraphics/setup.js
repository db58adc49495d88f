// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported install, installGtk */

// The files of this folder are scripts, because GJS loads nothing else along with a typelib.
// They let calls take more, and add new ones; what a call of the typelib returns stays the same.

const {CuGraphics: Cug} = imports.gi;
const {adapt, launch, scope, signatures, typedArrays} = imports.cugraphics;

let hasGtk = false;

function install() {
    const launchers = launch.createLaunchers();

    adapt.adaptCalls(Cug, signatures.calls);
    Object.assign(Cug.Kernel.prototype, launchers);
    typedArrays.install();
    scope.install();
}

function installGtk() {
    if (hasGtk)
        return;
    hasGtk = true;
    adapt.adaptCalls(imports.gi.CuGraphicsGtk, imports.cugraphics.gtkSignatures.calls);
}
