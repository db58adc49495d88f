// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported _, describe, invalid */

const {CuGraphics: Cug, GLib} = imports.gi;

const DOMAIN = 'cugraphics-1.0';

function _(message) {
    const folder = GLib.getenv('CUG_LOCALEDIR') ?? imports.cugraphics.signatures.localeFolder;

    imports.gettext.bindtextdomain(DOMAIN, folder);
    return GLib.dgettext(DOMAIN, message);
}

/** Names a value in a message. */
function describe(value) {
    if (typeof value === 'string')
        return JSON.stringify(value);
    if (Object(value) === value)
        return value.constructor?.name ?? 'Object';
    return String(value);
}

/** The error that the library itself gives for a wrong argument. */
function invalid(format, ...values) {
    const message = imports.format.vprintf(format, values);

    return new GLib.Error(Cug.Error.quark(), Cug.Error.INVALID_ARGUMENT, message);
}
