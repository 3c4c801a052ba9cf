/** Prints the results of statements as tables, CSV or JSON lines. */
package io.freshet.cli.output;
