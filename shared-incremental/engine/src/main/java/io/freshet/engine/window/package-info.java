/** Window functions: calls with {@code OVER}. */
package io.freshet.engine.window;
