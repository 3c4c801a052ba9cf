/** Plans cut into stages at their exchanges, and the running of one partition of a stage for one step. */
package io.freshet.engine.stage;
