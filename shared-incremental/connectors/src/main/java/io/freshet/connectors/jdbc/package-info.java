/** The JDBC sink, for PostgreSQL, MySQL, MariaDB and CrateDB. Values are always parameters, and names are always quoted. */
package io.freshet.connectors.jdbc;
