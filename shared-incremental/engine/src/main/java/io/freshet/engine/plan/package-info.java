/** What a query computes, as stored with its definition: a tree of operators over resolved expressions. */
package io.freshet.engine.plan;
