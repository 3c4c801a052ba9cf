/** Rewrites a logical tree into a plan, one rewrite to a class, and infers and prints what is known of its result. */
package io.freshet.sql.rewrite;
