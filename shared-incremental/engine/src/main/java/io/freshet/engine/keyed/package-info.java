/** The operators that look at a relation's changes key by key: for primary keys, upserts and histories. */
package io.freshet.engine.keyed;
