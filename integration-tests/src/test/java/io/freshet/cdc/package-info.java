/** Change data capture against real databases, whose own answers are the oracle. */
package io.freshet.cdc;
