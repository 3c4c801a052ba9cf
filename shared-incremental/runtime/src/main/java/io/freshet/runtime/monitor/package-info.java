/** How a deployment is doing, as figures that every host shows alike. */
package io.freshet.runtime.monitor;
