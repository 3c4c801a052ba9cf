/** The way in to the library: open a {@link io.freshet.runtime.Freshet}, and run statements in its sessions. */
package io.freshet.runtime;
