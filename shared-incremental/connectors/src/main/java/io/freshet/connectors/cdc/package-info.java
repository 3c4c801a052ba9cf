/** Change data capture, whatever the database: it copies tables and spools the log into files that steps can read again. */
package io.freshet.connectors.cdc;
