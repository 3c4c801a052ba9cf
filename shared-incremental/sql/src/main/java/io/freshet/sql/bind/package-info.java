/**
 * Translates a syntax tree into a logical plan, literally: it looks up names and checks types, and leaves every
 * improvement to the optimizer. There is one binder for each kind of clause. {@link io.freshet.sql.bind.StatementBinder}
 * is the way in.
 */
package io.freshet.sql.bind;
