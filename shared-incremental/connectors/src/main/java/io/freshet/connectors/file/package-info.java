/** The file source: JSON lines in files that only ever grow. */
package io.freshet.connectors.file;
