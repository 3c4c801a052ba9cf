/** Plans queries against the relations that a host knows. */
package io.freshet.sql;
