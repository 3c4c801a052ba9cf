/** What the server offers over HTTP: the Iceberg REST catalog, metrics, health and the status page. */
package io.freshet.cli.http;
