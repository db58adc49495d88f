// SPDX-License-Identifier: LGPL-2.1-or-later
/* exported install */

// The collector does not see device memory, so objects are closed by scope.

const {CuGraphics: Cug} = imports.gi;
const {_, describe, invalid} = imports.cugraphics.errors;

/**
 * Calls `body(use)`. Each object given to `use()` is closed, last first, when the body returns or
 * throws, or when the promise that it returns settles.
 */
function scoped(body) {
    const objects = [];
    let hasEnded = false;

    const use = object => {
        if (typeof object?.close !== 'function')
            throw invalid(_('A scope takes objects that have close(), not %s. Leave it out of the scope.'), describe(object));
        if (hasEnded)
            throw invalid(_('The scope has ended. Await the work that uses it inside its function.'));
        objects.push(object);
        return object;
    };
    const closeAll = () => {
        hasEnded = true;
        while (objects.length > 0)
            objects.pop().close();
    };

    let result;
    try {
        result = body(use);
    } finally {
        if (!(result instanceof Promise))
            closeAll();
    }
    return result instanceof Promise ? result.finally(closeAll) : result;
}

function install() {
    Cug.scoped = scoped;
}
