/** Running a plan once, over fixed inputs, with the operators that maintain views. */
package io.freshet.runtime.query;
