/**
 * Types and evaluates scalar expressions, a column at a time. {@link io.freshet.engine.expression.Functions} builds
 * them, {@link io.freshet.engine.expression.Evaluator} runs them, and each function is a
 * {@link io.freshet.engine.expression.ScalarFunction}.
 */
package io.freshet.engine.expression;
