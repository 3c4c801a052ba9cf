/** PostgreSQL's protocol, version 3.0, over a {@link io.freshet.runtime.ClientSession}. */
package io.freshet.cli.postgres;
