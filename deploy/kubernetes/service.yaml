# Point your ingress, with TLS, at this.
apiVersion: v1
kind: Service
metadata:
  name: skillyard
spec:
  selector:
    app.kubernetes.io/name: skillyard
  ports:
    - name: http
      port: 80
      targetPort: http
