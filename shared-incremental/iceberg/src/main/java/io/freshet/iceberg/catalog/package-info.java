/** Catalogs, the files under them, and the control table that fences a deployment. */
package io.freshet.iceberg.catalog;
