/** SQL types and schemas. Every type admits NULL. */
package io.freshet.engine.type;
