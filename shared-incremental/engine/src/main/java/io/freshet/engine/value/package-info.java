/** Single values: exact decimal and calendar arithmetic, ordering, and text in both directions. */
package io.freshet.engine.value;
