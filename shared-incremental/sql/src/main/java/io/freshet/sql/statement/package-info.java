/** Statements as parsed: well formed, but with no name looked up yet. */
package io.freshet.sql.statement;
