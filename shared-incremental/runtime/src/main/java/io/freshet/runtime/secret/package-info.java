/** Passwords: how they are encrypted or looked up, and the key that does it. */
package io.freshet.runtime.secret;
