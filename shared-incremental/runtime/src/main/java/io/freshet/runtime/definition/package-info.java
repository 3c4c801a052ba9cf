/** What users have created, in the form in which it is stored. */
package io.freshet.runtime.definition;
