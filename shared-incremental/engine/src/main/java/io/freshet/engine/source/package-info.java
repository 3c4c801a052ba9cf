/** How changes come in: the coordinator plans bounded ranges of a source, and tasks read them. */
package io.freshet.engine.source;
