/** Reads Iceberg tables into columns: whole, or as the change between two images. */
package io.freshet.iceberg.read;
