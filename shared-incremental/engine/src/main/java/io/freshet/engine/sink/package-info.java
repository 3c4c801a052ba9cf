/** How changes go out to other systems: an epoch at a time, to a target that remembers which epoch it holds. */
package io.freshet.engine.sink;
