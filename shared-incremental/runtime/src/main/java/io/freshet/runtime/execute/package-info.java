/** Running a step's stages, and moving rows between them. */
package io.freshet.runtime.execute;
