/**
 * Window functions: calls with {@code OVER}.
 *
 * <p>Each partition's rows are stored in order, with their results and a <em>carry</em>: what the calls need to know of all
 * the rows before, such as a running sum. A step stores its changes and leaves a <em>mark</em> at each. A <em>sweep</em>
 * then recomputes rows from the first that can see a mark, until one is out of the mark's sight and its carry is as before.
 */
package io.freshet.engine.window;
