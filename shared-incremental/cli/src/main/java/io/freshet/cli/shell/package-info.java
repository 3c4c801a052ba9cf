/** The SQL shell: at a prompt, over scripts, or as a JSON-lines protocol on the standard streams. */
package io.freshet.cli.shell;
