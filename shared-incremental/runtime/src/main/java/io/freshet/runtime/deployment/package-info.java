/** The things of one process that maintenance and sessions share: catalogs, tables, memory and threads. */
package io.freshet.runtime.deployment;
