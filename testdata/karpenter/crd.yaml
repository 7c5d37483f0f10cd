# A small stand-in for Karpenter's CRD, with the constraints that bear on a weight.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, plural: nodepools, singular: nodepool}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [template]
            x-kubernetes-validations:
            - rule: "!(has(self.replicas) && has(self.weight))"
              message: a static pool can have no weight
            properties:
              weight: {type: integer, minimum: 1, maximum: 100}
              replicas: {type: integer}
              limits:
                type: object
                additionalProperties: {x-kubernetes-int-or-string: true}
              disruption:
                type: object
                default: {consolidateAfter: 0s}
                properties:
                  consolidateAfter: {type: string}
              template:
                type: object
                x-kubernetes-preserve-unknown-fields: true
