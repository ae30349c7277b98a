// Package replicas tests several servers behind a load balancer, and what they do when things break.
package replicas
