/** What an expression means in each host's SQL: its literals, types, functions and names. */
package io.freshet.sql.dialect;
