/** The one fixture for real services. Tests start from {@link io.freshet.testing.Services}. */
package io.freshet.testing;
