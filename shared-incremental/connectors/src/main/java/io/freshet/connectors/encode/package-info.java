/** Rows and their changes as JSON, for sinks. */
package io.freshet.connectors.encode;
