/** Rows as flat bytes, and the hashing of keys into key groups. */
package io.freshet.engine.row;
