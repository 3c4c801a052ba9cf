/** What each statement does: definitions, DML, listings and settings. */
package io.freshet.runtime.session;
