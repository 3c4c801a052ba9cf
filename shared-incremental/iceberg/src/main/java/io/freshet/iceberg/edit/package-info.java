/** INSERT, UPDATE and DELETE on plain tables, each as one Iceberg commit. */
package io.freshet.iceberg.edit;
