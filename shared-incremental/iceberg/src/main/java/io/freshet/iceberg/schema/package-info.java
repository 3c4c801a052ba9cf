/** How Freshet's types and columns correspond to Iceberg's. */
package io.freshet.iceberg.schema;
