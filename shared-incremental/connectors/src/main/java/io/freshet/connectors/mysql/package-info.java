/** Change capture from the binary log of MySQL and MariaDB. */
package io.freshet.connectors.mysql;
