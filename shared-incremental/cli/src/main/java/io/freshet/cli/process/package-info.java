/** What all commands share: the standard streams, the home, and an orderly end. */
package io.freshet.cli.process;
