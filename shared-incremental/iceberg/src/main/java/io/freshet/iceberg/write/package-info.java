/** Writes a table's data files and delete files, straight from columns. It commits nothing. */
package io.freshet.iceberg.write;
