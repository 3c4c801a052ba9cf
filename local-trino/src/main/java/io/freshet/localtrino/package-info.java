/** {@code ./freshet trino}: a real Trino cluster on this machine, which loads the plugin as any server does. */
package io.freshet.localtrino;
