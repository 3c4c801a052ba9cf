/** Operators that make several rows of one, and keep no state. */
package io.freshet.engine.expand;
