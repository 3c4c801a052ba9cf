/** The durable files that state is kept in, wherever they are. */
package io.freshet.engine.io;
