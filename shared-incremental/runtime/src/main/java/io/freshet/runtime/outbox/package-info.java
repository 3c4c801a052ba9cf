/** The files that hold changes until a consumer has taken them: how stages write them, and how anyone reads them. */
package io.freshet.runtime.outbox;
