/** Operators that keep rows in order and pass on those on one side of a moving cut: top-N and the dynamic filter. */
package io.freshet.engine.rank;
