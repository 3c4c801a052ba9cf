/** Decodes JSON messages straight into columns, for every source that carries them. */
package io.freshet.connectors.json;
