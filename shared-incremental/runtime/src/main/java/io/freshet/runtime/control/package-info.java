/** What all processes of a deployment agree on: the control table's contents, and the files that it points to. */
package io.freshet.runtime.control;
