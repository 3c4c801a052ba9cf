/** How any process reads the changes that a subscription keeps. */
package io.freshet.runtime.subscribe;
