/** The entry point of the {@code freshet} command. Each subcommand has a package of its own. */
package io.freshet.cli;
