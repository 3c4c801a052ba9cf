/**
 * The functions whose meaning is Trino's or Spark's and not PostgreSQL's.
 *
 * <p>Each has a qualified name, such as {@code trino.substr} or {@code ieee.+}. A dialect chooses the types of its
 * arguments and result, and nothing here checks them again.
 */
package io.freshet.engine.expression.variant;
