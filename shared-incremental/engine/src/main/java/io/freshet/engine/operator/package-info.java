/** The contract between a stage and the operator at its head, and the operators that need no package of their own. */
package io.freshet.engine.operator;
